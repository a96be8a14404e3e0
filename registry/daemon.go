// Package registry is the daemon: the API, downloads and web pages, over one
// catalog and one blob store.
package registry

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/postgres"
	"github.com/ingeotec/acervo/publisher"
	"github.com/ingeotec/acervo/registry/access"
	"github.com/ingeotec/acervo/registry/gitdocs"
	"github.com/ingeotec/acervo/registry/studies"
	"github.com/ingeotec/acervo/sync"
)

// shutdownGrace is how long requests under way may take to finish. Uploads and
// downloads that need longer can resume.
const shutdownGrace = 10 * time.Second

// A daemon holds what the routes and the jobs work with.
type daemon struct {
	formats   check.Formats
	settings  Settings
	data      local.Folder
	url       string // where it listens
	log       *slog.Logger
	catalog   *access.Gatekeeper // routes have no other way to the catalog
	store     blob.Store
	publisher *publisher.Publisher
	docs      *gitdocs.Service
	studies   *studies.Service
	syncer    *sync.Syncer
	metrics   *metrics
	pages     *pageCache
	anonymous anonymousWork
}

// Serve runs a daemon until ctx ends, and then shuts it down in good order.
func Serve(ctx context.Context, data local.Folder, settings Settings, log *slog.Logger) error {
	unlock, err := data.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	// Listening comes first, so that a command run right away waits in the queue.
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return fault.Invalid.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	d := &daemon{formats: format.All(), settings: settings, data: data, log: log, metrics: newMetrics(), pages: newPageCache(), anonymous: newAnonymousWork()}
	if d.url, err = data.Announce(listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}

	if settings.Database == "" {
		private, err := postgres.Start(ctx, data.Path("postgres"), log)
		if err != nil {
			return err
		}
		defer private.Stop()
		settings.Database = private.URL("postgres")
	}
	whole, err := catalog.Open(ctx, settings.Database)
	if err != nil {
		return err
	}
	defer whole.Close()
	d.catalog = access.NewGatekeeper(whole, data)

	settings.warnOfExpiry(log)
	host, _ := os.Hostname()
	d.store = blob.NewDisk(data.Path("blobs"))
	member := catalog.Member{Store: host + ":" + d.store.String()}
	if settings.store != nil {
		d.store = settings.store
		member = catalog.Member{Store: d.store.String(), Shared: true}
	} else if err := durable.Mounted(d.store.String()); err != nil {
		return err
	}
	return d.catalog.Join(ctx, member, func(ctx context.Context) error { return d.run(ctx, listener) })
}

func (d *daemon) run(ctx context.Context, listener net.Listener) error {
	if err := d.assemble(ctx); err != nil {
		return err
	}
	stopJobs, err := d.startJobs(ctx)
	if err != nil {
		return err
	}
	defer stopJobs()
	return d.serve(ctx, listener)
}

// assemble builds the parts that stand on the catalog.
func (d *daemon) assemble(ctx context.Context) error {
	whole := d.catalog.Catalog
	d.publisher = publisher.New(publisher.Parts{Catalog: whole, Store: d.store, Formats: d.formats, Readme: render.Readme, Data: d.data, Log: d.log})
	d.syncer = &sync.Syncer{Catalog: whole, Store: d.store, History: d.publisher, Mirrors: d.settings.mirrors, Schedule: d.settings.schedule, Log: d.log}
	d.studies = &studies.Service{Catalog: whole, URL: d.url, Token: d.catalog.OwnToken(), Log: d.log}
	d.docs = d.newDocs()
	d.publisher.Services = []jobs.Service{d.syncer, d.studies, d.docs}
	if err := d.publisher.Start(ctx); err != nil {
		return err
	}
	d.syncer.CatchUp(ctx)
	if err := d.publisher.SaveKey(ctx); err != nil {
		return err
	}
	return d.catalog.EnsureOwnerToken(ctx)
}

func (d *daemon) server(routes http.Handler) *http.Server {
	return &http.Server{
		Handler:           access.Identify(routes),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
	}
}

func (d *daemon) serve(ctx context.Context, listener net.Listener) error {
	server := d.server(d.router())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	d.log.Info("listening", "url", d.url, "data", string(d.data))
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	d.log.Info("shutting down")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}
