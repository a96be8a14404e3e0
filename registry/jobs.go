package registry

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// startJobs runs the background work of the publisher's services.
func (d *daemon) startJobs(ctx context.Context) (stop func(), err error) {
	config := &river.Config{
		Logger:  slog.New(warnings{d.log.Handler()}),
		Workers: river.NewWorkers(),
		Queues:  map[string]river.QueueConfig{},
		// River announces a queue's new jobs at most this often, and finds the others a second later.
		FetchCooldown: 5 * time.Millisecond,
	}
	for _, service := range d.publisher.Services {
		service.Register(config)
	}
	stopWork, err := d.catalog.Work(ctx, config)
	go d.syncer.Patrol(ctx)
	go d.publisher.Patrol(ctx)
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		_ = stopWork(ctx) // a job that does not stop is taken over after the restart
	}, err
}

// warnings keeps River's routine messages out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
