// A shortest chain of posts, mentions, follows and interactions between two users. A graph.
WITH /*$source*/'' AS one, /*$target*/'' AS other
WITH CASE WHEN one = '' AND other = '' THEN COLLECT { MATCH (c:Community) RETURN c.leaders ORDER BY c.size DESC, c.id LIMIT 1 }[0] ELSE [one, other] END AS wanted
WITH wanted[0] AS one, wanted[1] AS other
MATCH (source:User) WHERE source.id = one OR source.handle = toLower(ltrim(one, '@'))
MATCH (target:User) WHERE (target.id = other OR target.handle = toLower(ltrim(other, '@'))) AND target <> source
MATCH path = shortestPath((source)-[:POSTS|RETWEETS|REPLY_TO|QUOTES|MENTIONS|FOLLOWS|INTERACTED*..30]-(target))
RETURN [node IN nodes(path) WHERE node:User | coalesce(node.screen_name, node.id)] AS users, path
