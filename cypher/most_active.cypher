// The users who post most.
MATCH (user:User) WHERE user.posts > 0
RETURN user.id AS id, user.screen_name AS screen_name, user.posts AS posts, user.retweets AS retweets, user.active_days AS active_days
ORDER BY posts DESC, id LIMIT /*$limit*/20
