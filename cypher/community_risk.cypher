// Communities by how many of their active members are expected to leave. After churn.
MATCH (community:Community)<-[:MEMBER_OF]-(user:User) WHERE user.churn_risk IS NOT NULL
WITH community, count(*) AS active, sum(user.churn_risk) AS expected_to_leave
RETURN community.id AS id, community.name AS name, active, expected_to_leave
ORDER BY expected_to_leave DESC, id LIMIT /*$limit*/20
