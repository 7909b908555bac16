// The users with the highest PageRank, of those whom anyone points to.
MATCH (user:User) WHERE user.in_degree > 0
WITH user ORDER BY user.pagerank DESC, user.id LIMIT /*$limit*/20
OPTIONAL MATCH (user)-[:MEMBER_OF]->(community:Community)
RETURN user.id AS id, user.screen_name AS screen_name, user.pagerank AS pagerank, user.in_degree AS in_degree, community.name AS community
ORDER BY pagerank DESC, id
