// Who shares which petitions, or who shares the one given by id or address.
WITH /*$petition*/'' AS wanted
MATCH (petition:Petition) WHERE wanted IN ['', petition.id, petition.url]
MATCH (petition)<-[:SHARES]-()<-[:RETWEETS*0..1]-()<-[:POSTS]-(user:User)
WITH user, petition, count(*) AS shares
RETURN user.id AS user, user.screen_name AS screen_name, petition.id AS petition, petition.title AS title, shares
ORDER BY shares DESC, user, petition LIMIT /*$limit*/20
