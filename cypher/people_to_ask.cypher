// The users who have a petition, or any, among their stored recommendations. petitions recommend --petition ranks everyone.
WITH /*$petition*/'' AS wanted
MATCH (petition:Petition) WHERE wanted IN ['', petition.id, petition.url]
MATCH (petition)<-[offer:RECOMMENDED]-(user:User)
RETURN petition.id AS petition, user.id AS id, user.screen_name AS screen_name, offer.score AS score, offer.reason AS reason
ORDER BY score DESC, id, petition LIMIT /*$limit*/20
