// Who retweeted or quoted a tweet, and how soon. Without one, the most retweeted. A graph.
WITH coalesce(nullIf(/*$tweet*/'', ''), COLLECT { MATCH ()-[:RETWEETS]->(t:Tweet) WITH t, count(*) AS n RETURN t.id ORDER BY n DESC, t.id LIMIT 1 }[0]) AS wanted
MATCH (tweet:Tweet {id: wanted})
MATCH path = (tweet)<-[:RETWEETS|QUOTES*1..5]-(copy)<-[:POSTS]-(user:User)
RETURN coalesce(user.screen_name, user.id) AS user, duration.inSeconds(tweet.created_at, copy.created_at).minutes AS minutes_later, path
ORDER BY copy.created_at, user LIMIT /*$limit*/100
