// One user's profile and main features, by id or handle. Without one, the leader of the largest community.
WITH coalesce(nullIf(/*$user*/'', ''), COLLECT { MATCH (c:Community) RETURN c.leaders[0] ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (user:User) WHERE user.id = wanted OR user.handle = toLower(ltrim(wanted, '@'))
RETURN user.id AS id, user.screen_name AS screen_name, user.name AS name, user.followers AS followers, user.posts AS posts,
       user.pagerank AS pagerank, user.community AS community, user.last_active AS last_active, user.churn_risk AS churn_risk
