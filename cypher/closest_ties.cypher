// A user's closest ties.
WITH coalesce(nullIf(/*$user*/'', ''), COLLECT { MATCH (c:Community) RETURN c.leaders[0] ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (user:User) WHERE user.id = wanted OR user.handle = toLower(ltrim(wanted, '@'))
MATCH (user)-[tie:CLOSE_TO]->(other:User)
RETURN other.id AS id, other.screen_name AS screen_name, tie.score AS closeness, other.churned AS churned
ORDER BY closeness DESC, id LIMIT /*$limit*/20
