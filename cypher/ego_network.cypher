// A user, those who are closest to them or they to, and the close ties among all these. A graph.
WITH coalesce(nullIf(/*$user*/'', ''), COLLECT { MATCH (c:Community) RETURN c.leaders[0] ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (user:User) WHERE user.id = wanted OR user.handle = toLower(ltrim(wanted, '@'))
WITH [user] + COLLECT { MATCH (user)-[tie:CLOSE_TO]-(other:User) WITH other, max(tie.score) AS score RETURN other ORDER BY score DESC, other.id LIMIT /*$limit*/30 } AS circle
UNWIND circle AS one
MATCH path = (one)-[:CLOSE_TO]->(other) WHERE other IN circle
RETURN path
