// One community's size, hashtags, leaders and churn. Without one, the largest.
WITH coalesce(nullIf(/*$community*/-1, -1), COLLECT { MATCH (c:Community) RETURN c.id ORDER BY c.size DESC, c.id LIMIT 1 }[0]) AS wanted
MATCH (community:Community {id: wanted})
RETURN community.id AS id, community.name AS name, community.size AS size, community.density AS density, community.hashtags AS hashtags,
       COLLECT { UNWIND community.leaders AS id MATCH (user:User {id: id}) RETURN coalesce(user.screen_name, id) } AS leaders,
       community.churn_rate AS churn_rate
