// The largest communities.
MATCH (community:Community) WHERE community.size > 1
RETURN community.id AS id, community.name AS name, community.size AS size, community.density AS density,
       community.conductance AS conductance, community.churn_rate AS churn_rate
ORDER BY size DESC, id LIMIT /*$limit*/20
