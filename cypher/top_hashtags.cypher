// The most used hashtags.
MATCH (tag:Hashtag) WHERE tag.uses > 0
RETURN tag.name AS hashtag, tag.uses AS uses, tag.users AS users, tag.retweets_per_use AS retweets_per_use, tag.trend AS trend
ORDER BY uses DESC, hashtag LIMIT /*$limit*/20
