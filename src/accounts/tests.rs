//! Accounts, sign-ins and links against a real database.
