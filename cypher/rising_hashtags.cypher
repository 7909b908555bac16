// Hashtags used much more in the later half of the data.
MATCH (tag:Hashtag) WHERE tag.uses >= /*$least_uses*/3 AND tag.trend > 0
RETURN tag.name AS hashtag, tag.uses AS uses, tag.trend AS trend, tag.first_used AS first_used
ORDER BY trend * sqrt(uses) DESC, hashtag LIMIT /*$limit*/20
