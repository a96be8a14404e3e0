package registry

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
)

func TestRenderingStopsWhenItsVisitorLeaves(t *testing.T) {
	cache := newPageCache()
	synctest.Test(t, func(t *testing.T) {
		impatient, leave := context.WithCancel(t.Context())
		visit := func(ctx context.Context, render func() (renderedPage, error)) chan error {
			result := make(chan error, 1)
			go func() {
				_, err := cache.get(httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil), "/", render)
				result <- err
			}()
			synctest.Wait()
			return result
		}
		first := visit(impatient, func() (renderedPage, error) {
			<-impatient.Done()
			return renderedPage{}, impatient.Err()
		})
		second := visit(t.Context(), func() (renderedPage, error) { return renderedPage{}, nil })
		leave()
		if err := <-first; !errors.Is(err, context.Canceled) {
			t.Errorf("the visitor who left got %v", err)
		}
		if err := <-second; err != nil {
			t.Errorf("the visitor who stayed got %v", err)
		}
	})
}
