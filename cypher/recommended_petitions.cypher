// A user's recommended petitions. After petitions recommend.
WITH coalesce(nullIf(/*$user*/'', ''), COLLECT { MATCH (c:Community) RETURN c.leaders[0] ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (user:User) WHERE user.id = wanted OR user.handle = toLower(ltrim(wanted, '@'))
MATCH (user)-[offer:RECOMMENDED]->(petition:Petition)
RETURN offer.rank AS rank, petition.id AS id, petition.title AS title, offer.reason AS reason
ORDER BY rank
