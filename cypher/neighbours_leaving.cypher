// Active users whose neighbours are going silent.
MATCH (user:User) WHERE user.churned = false AND user.neighbour_churn_share > 0 AND user.neighbours_known >= /*$least_neighbours*/2
RETURN user.id AS id, user.screen_name AS screen_name, user.neighbour_churn_share AS neighbour_churn_share,
       user.neighbours_known AS neighbours_known, user.last_active AS last_active
ORDER BY neighbour_churn_share DESC, neighbours_known DESC, id LIMIT /*$limit*/20
