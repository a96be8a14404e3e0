package registry

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/ingeotec/acervo/catalog"
)

// startJobs runs the jobs and the chores of the publisher and its services.
func (d *daemon) startJobs(ctx context.Context) (stop func(), err error) {
	config := &river.Config{
		Logger:  slog.New(warnings{d.log.Handler()}),
		Workers: river.NewWorkers(),
		Queues:  map[string]river.QueueConfig{},
		// River announces a queue's new jobs at most this often, and finds the others a second later.
		FetchCooldown: 5 * time.Millisecond,
	}
	chores := d.publisher.Chores()
	for _, service := range d.publisher.Services {
		service.Register(config)
		chores = append(chores, service.Chores()...)
	}
	stopWork, err := d.catalog.Work(ctx, config)
	if err != nil {
		return nil, err
	}
	for _, chore := range chores {
		go chore.Run(ctx, func(err error) {
			if !catalog.Unreachable(err) { // an outage of Postgres is no fault of the chore
				d.log.Warn(chore.Warning, "error", err)
			}
		})
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		_ = stopWork(ctx) // a job that does not stop is taken over after the restart
	}, nil
}

// warnings keeps River's routine messages out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
