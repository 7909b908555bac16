// The whole thread that a tweet is in, in order. Without one, that of the most answered tweet.
WITH coalesce(nullIf(/*$tweet*/'', ''), COLLECT { MATCH ()-[:REPLY_TO]->(t:Tweet) WITH t, count(*) AS n RETURN t.id ORDER BY n DESC, t.id LIMIT 1 }[0]) AS wanted
MATCH (tweet:Tweet {id: wanted})
MATCH (tweet)-[:REPLY_TO*0..]->(root) WHERE NOT (root)-[:REPLY_TO]->()
MATCH (root)<-[:REPLY_TO*0..]-(post)
WITH DISTINCT post, post = root AS is_root ORDER BY is_root DESC, post.created_at, post.id LIMIT /*$limit*/200
RETURN post.id AS id, [(post)-[:REPLY_TO]->(parent) | parent.id][0] AS reply_to,
       [(author:User)-[:POSTS]->(post) | coalesce(author.screen_name, author.id)][0] AS author, post.created_at AS created_at, post.text AS text
