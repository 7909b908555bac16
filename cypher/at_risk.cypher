// The users whose leaving is likely and would matter most. After churn.
MATCH (user:User) WHERE user.churn_risk >= /*$least_risk*/0.5
WITH user ORDER BY user.churn_risk * user.influence DESC, user.id LIMIT /*$limit*/20
OPTIONAL MATCH (contact:User {id: user.contact})
RETURN user.id AS id, user.screen_name AS screen_name, user.churn_risk AS churn_risk, user.reasons AS reasons, coalesce(contact.screen_name, contact.id) AS contact
ORDER BY user.churn_risk * user.influence DESC, id
