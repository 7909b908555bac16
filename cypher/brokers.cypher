// Users on many shortest paths whose ties are spread over communities.
MATCH (user:User) WHERE user.betweenness > 0 AND user.participation >= /*$spread*/0.3
RETURN user.id AS id, user.screen_name AS screen_name, user.betweenness AS betweenness, user.participation AS participation, user.community AS community
ORDER BY betweenness DESC, id LIMIT /*$limit*/20
