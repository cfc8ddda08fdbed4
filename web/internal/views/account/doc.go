// Package accountview draws the pages about who has access: signing in, a person's own account, the team, and assistants with their tokens.
//
// A new token or one-time link is shown once, in the reply to the form that made it, since the board keeps only its hash.
// A change that takes access away is first shown as a confirmation page, which the AskTo functions word.
package accountview
