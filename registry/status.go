package registry

import (
	"context"
	"slices"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/sync"
)

// status gathers how each kind of background work stands.
func (d *daemon) status(c *gin.Context) error {
	ctx, only := c.Request.Context(), c.Query("collection")
	status, err := d.syncer.Status(ctx, only, api.Listing(c.Query("releases")))
	if err != nil {
		return err
	}
	if status.GitDocs, err = d.docs.Status(ctx); err != nil {
		return err
	}
	if status.Reproductions, err = d.catalog.Reproductions(ctx); err != nil {
		return err
	}
	if only != "" {
		status.GitDocs = slices.DeleteFunc(status.GitDocs, func(p api.GitDoc) bool { return p.Collection != only })
		status.Reproductions = slices.DeleteFunc(status.Reproductions, func(r verdict.Reproduction) bool { return r.Collection != only })
	}
	return reply(c, status, nil)
}

// mirrorMetrics reads the catalog at each scrape, so every daemon gives the same figures.
type mirrorMetrics struct {
	syncer                                        *sync.Syncer
	replicas, bytesLeft, failing, oldest, damaged *prometheus.Desc
}

func newMirrorMetrics(syncer *sync.Syncer) *mirrorMetrics {
	byMirror := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"mirror", "collection"}, labels...), nil)
	}
	return &mirrorMetrics{
		syncer:    syncer,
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
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	status, err := m.syncer.Status(ctx, "", api.ListNone)
	if err != nil {
		out <- prometheus.NewInvalidMetric(m.replicas, err)
		return
	}
	out <- prometheus.MustNewConstMetric(m.damaged, prometheus.GaugeValue, float64(len(status.Damaged)))
	for _, mirror := range status.Mirrors {
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{mirror.Name, mirror.Collection}, labels...)...)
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
