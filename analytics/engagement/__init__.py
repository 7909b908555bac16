"""Will a post be retweeted or answered, and how could it do better?"""
