package registry

import (
	"runtime"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/turns"
)

// anonymousWork bounds what callers with no token can make the daemon compute.
// Downloads wait in neither queue, and ordinary pages never wait behind costly work.
type anonymousWork struct {
	pages   *turns.Queue // rendering a card, or a page that is not in the cache
	costly  *turns.Queue // comparisons, and whatever else may take more than a few milliseconds
	packing packing
	vectors vectorWork
}

func newAnonymousWork() anonymousWork {
	cores := runtime.GOMAXPROCS(0)
	return anonymousWork{
		pages:   turns.NewQueue(cores, 1024),
		costly:  turns.NewQueue(max(1, cores/2), 128),
		packing: newPacking(),
		vectors: newVectorWork(),
	}
}

// inTurn makes a costly reply's content when the request's turn comes. The
// caller sends it afterwards, so that a slow reader holds up nobody.
func inTurn[T any](c *gin.Context, queue *turns.Queue, work func() (T, error)) (result T, err error) {
	err = queue.Do(c.Request.Context(), func() error {
		result, err = work()
		return err
	})
	return result, err
}
