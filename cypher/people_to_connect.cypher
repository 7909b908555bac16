// The people at two hops whose circle is most like a user's.
WITH coalesce(nullIf(/*$user*/'', ''), COLLECT { MATCH (c:Community) RETURN c.leaders[0] ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (user:User) WHERE user.id = wanted OR user.handle = toLower(ltrim(wanted, '@'))
UNWIND range(0, size(user.suggested) - 1) AS place
MATCH (other:User {id: user.suggested[place]})
RETURN place + 1 AS rank, other.id AS id, other.screen_name AS screen_name
ORDER BY rank
