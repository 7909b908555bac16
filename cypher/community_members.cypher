// A community's members, by PageRank.
WITH coalesce(nullIf(/*$community*/-1, -1), COLLECT { MATCH (c:Community) RETURN c.id ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (community:Community {id: wanted})
MATCH (community)<-[:MEMBER_OF]-(user:User)
RETURN user.id AS id, user.screen_name AS screen_name, user.pagerank AS pagerank, user.posts AS posts
ORDER BY pagerank DESC, id LIMIT /*$limit*/20
