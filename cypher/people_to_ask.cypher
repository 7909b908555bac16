// The users to whom a petition, or any, is most strongly recommended. After petitions recommend.
WITH /*$petition*/'' AS wanted
MATCH (petition:Petition) WHERE wanted IN ['', petition.id, petition.url]
MATCH (petition)<-[offer:RECOMMENDED]-(user:User)
RETURN petition.id AS petition, user.id AS id, user.screen_name AS screen_name, offer.score AS score, offer.reason AS reason
ORDER BY score DESC, id, petition LIMIT /*$limit*/20
