// The petitions that most people share.
MATCH (petition:Petition)
WITH petition, COUNT { MATCH (petition)<-[:SHARES]-()<-[:RETWEETS*0..1]-()<-[:POSTS]-(user) RETURN DISTINCT user } AS sharers
RETURN petition.id AS id, petition.title AS title, sharers, COUNT { (petition)<-[:SIGNED]-() } AS signers, petition.signatures AS signatures
ORDER BY sharers DESC, id LIMIT /*$limit*/20
