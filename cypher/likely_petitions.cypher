// Of the petitions that have not succeeded, the likeliest to, undecided ones first. After petitions score.
MATCH (petition:Petition) WHERE NOT coalesce(petition.outcome, false) AND petition.success_probability IS NOT NULL
RETURN petition.id AS id, petition.title AS title, petition.success_probability AS success_probability,
       petition.signatures AS signatures, petition.goal AS goal, petition.outcome IS NULL AS undecided
ORDER BY undecided DESC, success_probability DESC, id LIMIT /*$limit*/20
