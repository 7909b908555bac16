// A user's latest posts.
WITH coalesce(nullIf(/*$user*/'', ''), COLLECT { MATCH (c:Community) RETURN c.leaders[0] ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (user:User) WHERE user.id = wanted OR user.handle = toLower(ltrim(wanted, '@'))
MATCH (user)-[:POSTS]->(tweet:Tweet) WHERE tweet.created_at IS NOT NULL
WITH tweet ORDER BY tweet.created_at DESC, tweet.id LIMIT /*$limit*/20
OPTIONAL MATCH (tweet)-[:RETWEETS]->(original)
RETURN tweet.id AS id, tweet.created_at AS created_at, original IS NOT NULL AS retweet, coalesce(tweet.text, original.text) AS text
ORDER BY created_at DESC, id
