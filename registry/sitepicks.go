package registry

import (
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// filterOf reads what a visitor ticked. The query's names are those of the flags of `acervo pull`.
func filterOf(c *gin.Context) pull.Filter {
	return pull.Filter{Regions: c.QueryArray("region"), Kinds: c.QueryArray("kind"), Variants: slices.Concat(c.QueryArray("dim"), c.QueryArray("variant"))}
}

// pickedSums lists what the lines to paste fetch: the artifacts that the query
// picks, and the release's own files, with which the copy can be verified.
func pickedSums(c *gin.Context, r *catalog.Release, p render.Published) ([]byte, error) {
	picked, err := pickedArtifacts(c, r)
	if err != nil {
		return nil, err
	}
	sums := release.Sums{}
	for _, name := range r.OwnFiles() {
		sums[name] = r.Files[name].Digest
	}
	excusedUntil, _ := strconv.ParseInt(c.Query("withdrawn-by"), 10, 64) // without it, nothing is excused
	for _, a := range picked {
		if w := p.Withdrawal(a); w == nil || w.Time.Unix() > excusedUntil {
			sums[a.Path] = a.Digest
		}
	}
	return sums.Bytes(), nil
}

func pickedArtifacts(c *gin.Context, r *catalog.Release) ([]release.Artifact, error) {
	path, one := c.GetQuery("path")
	if !one {
		return filterOf(c).Select(r.Manifest)
	}
	a, ok := r.Artifact(path)
	if !ok {
		return nil, r.NoFile(path)
	}
	return []release.Artifact{a}, nil
}
