// How much of each thing the graph holds.
RETURN COUNT { (:User) } AS users, COUNT { (:Tweet) } AS tweets, COUNT { ()-[:RETWEETS]->() } AS retweets,
       COUNT { ()-[:REPLY_TO]->() } AS replies, COUNT { (:Hashtag) } AS hashtags, COUNT { ()-[:FOLLOWS]->() } AS follows,
       COUNT { ()-[:INTERACTED]->() } AS interactions, COUNT { (:Petition) } AS petitions,
       COUNT { (c:Community WHERE c.size > 1) } AS communities
