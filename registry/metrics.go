package registry

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ingeotec/acervo/internal/client/api"
)

type metrics struct {
	*prometheus.Registry
	requests       *prometheus.HistogramVec
	sent, received prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &metrics{
		Registry: registry,
		requests: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "acervo_http_request_duration_seconds", Help: "Requests and how long they took, by route and status.",
			Buckets: []float64{.005, .025, .1, .5, 2.5, 10, 60, 600},
		}, []string{"method", "route", "status"}),
		sent:     add.NewCounter(prometheus.CounterOpts{Name: "acervo_downloaded_bytes_total", Help: "Bytes of files sent."}),
		received: add.NewCounter(prometheus.CounterOpts{Name: "acervo_uploaded_bytes_total", Help: "Bytes of finished uploads."}),
	}
}

func (m *metrics) count(r route, status int, took time.Duration) {
	m.requests.WithLabelValues(r.method, r.path, strconv.Itoa(status)).Observe(took.Seconds())
}

func (d *daemon) exposeMetrics(c *gin.Context) error {
	mirrors := prometheus.NewRegistry()
	status := func() (api.Status, error) { return d.visibleStatus(c.Request.Context()) }
	mirrors.MustRegister(newMirrorMetrics(status, d.mirrorNamer(c)))
	options := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}
	promhttp.HandlerFor(prometheus.Gatherers{d.metrics.Registry, mirrors}, options).ServeHTTP(c.Writer, c.Request)
	return nil
}

// visibleStatus leaves out the collections that are hidden from the caller.
func (d *daemon) visibleStatus(ctx context.Context) (api.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	status, err := d.syncer.Status(ctx, "", api.ListNone)
	if err != nil {
		return status, err
	}
	hidden, err := d.catalog.Hidden(ctx)
	status.Mirrors = slices.DeleteFunc(status.Mirrors, func(m api.Mirror) bool { return slices.Contains(hidden, m.Collection) })
	return status, err
}

// mirrorMetrics reads the catalog at each scrape, so every daemon gives the same figures.
type mirrorMetrics struct {
	status                                        func() (api.Status, error)
	name                                          mirrorNamer
	replicas, bytesLeft, failing, oldest, damaged *prometheus.Desc
}

func newMirrorMetrics(status func() (api.Status, error), name mirrorNamer) *mirrorMetrics {
	byMirror := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"mirror", "collection"}, labels...), nil)
	}
	return &mirrorMetrics{
		status:    status,
		name:      name,
		replicas:  byMirror("acervo_replicas", "Replicas by state.", "state"),
		bytesLeft: byMirror("acervo_mirror_bytes_left", "Bytes that a mirror still lacks."),
		failing:   byMirror("acervo_mirror_failing", "1 if the last attempt to complete a mirror failed."),
		oldest:    byMirror("acervo_oldest_verification_age_seconds", "Time since the verified replica with the oldest evidence was verified."),
		damaged:   prometheus.NewDesc("acervo_damaged_blobs", "Blobs that the daemon's own store has lost.", nil, nil),
	}
}

// Describe sends nothing, which lets the metrics differ from one scrape to the next.
func (m *mirrorMetrics) Describe(chan<- *prometheus.Desc) {}

func (m *mirrorMetrics) Collect(out chan<- prometheus.Metric) {
	status, err := m.status()
	if err != nil {
		out <- prometheus.NewInvalidMetric(m.replicas, err)
		return
	}
	out <- prometheus.MustNewConstMetric(m.damaged, prometheus.GaugeValue, float64(len(status.Damaged)))
	for _, mirror := range status.Mirrors {
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{m.name(mirror.Name, mirror.Public), mirror.Collection}, labels...)...)
		}
		total := mirror.Total
		for state, n := range map[api.State]int{api.Pending: total.Pending, api.Stored: total.Stored, api.Verified: total.Verified, api.Damaged: total.Damaged} {
			gauge(m.replicas, float64(n), string(state))
		}
		gauge(m.bytesLeft, float64(mirror.BytesLeft))
		gauge(m.failing, float64(min(len(mirror.Error), 1)))
		if total.FirstVerified != nil {
			gauge(m.oldest, time.Since(*total.FirstVerified).Seconds())
		}
	}
}
