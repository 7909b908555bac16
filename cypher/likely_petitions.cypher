// The undecided petitions that are likeliest to succeed. After petitions score.
MATCH (petition:Petition) WHERE petition.outcome IS NULL AND petition.success_probability IS NOT NULL
RETURN petition.id AS id, petition.title AS title, petition.success_probability AS success_probability
ORDER BY success_probability DESC, id LIMIT /*$limit*/20
