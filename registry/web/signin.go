package web

// SignIn is the page on which a reviewer gives a token.
type SignIn struct {
	Next    string // the address to go on to
	Refused bool   // a token was given, and does not work
}

// Template implements Page.
func (SignIn) Template() string { return "signin.html" }
