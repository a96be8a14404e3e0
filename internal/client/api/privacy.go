package api

import "github.com/ingeotec/acervo/internal/release"

// An Exposure is what making a private collection public would show.
type Exposure struct {
	Releases []release.Entry `json:"releases"`
	Places   []string        `json:"places"` // the daemon, and the mirrors and git repositories that would follow it
}

// MakePublic names the releases that a maintainer agrees to make public. They must be all.
type MakePublic struct {
	Releases []string `json:"releases"`
}
