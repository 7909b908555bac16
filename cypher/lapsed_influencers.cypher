// The most influential users who have gone silent.
MATCH (user:User) WHERE user.churned
RETURN user.id AS id, user.screen_name AS screen_name, user.pagerank AS pagerank, user.last_active AS last_active
ORDER BY pagerank DESC, id LIMIT /*$limit*/20
