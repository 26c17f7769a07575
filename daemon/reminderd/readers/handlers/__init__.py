"""The handlers. Each turns a frame into intents or a question, for a phrase and its command alike."""
