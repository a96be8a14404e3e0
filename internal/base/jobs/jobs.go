// Package jobs holds what the daemon's background work has in common.
package jobs

import "github.com/riverqueue/river"

// A Service is one kind of background work.
type Service interface {
	// Register adds the service's workers, queues and periodic jobs.
	Register(*river.Config)
	// AfterChange lists the jobs to queue in the transaction that changes a
	// collection's index: a publish, alias, yank, withdrawal or new key.
	AfterChange(collection string) []river.InsertManyParams
}
