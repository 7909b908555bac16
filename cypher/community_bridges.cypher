// The other communities to which a community's members have close ties.
WITH coalesce(nullIf(/*$community*/-1, -1), COLLECT { MATCH (c:Community) RETURN c.id ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (community:Community {id: wanted})
MATCH (community)<-[:MEMBER_OF]-(:User)-[:CLOSE_TO]->(user:User) WHERE user.community <> wanted
WITH user.community AS id, count(*) AS close_ties ORDER BY close_ties DESC, id LIMIT /*$limit*/20
MATCH (other:Community {id: id})
RETURN id, other.name AS name, close_ties
ORDER BY close_ties DESC, id
