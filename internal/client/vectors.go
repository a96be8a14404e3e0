package client

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/release"
)

// A vectorsRequest asks for as many vectors as a daemon gives at once.
type vectorsRequest struct {
	query, words string
	count        int
}

// WriteVec writes one .vec of the selected words of a fastText model, in as many requests as
// that takes, and returns how many of them its dictionary lacks. No signature covers the vectors.
func (r *Release) WriteVec(ctx context.Context, w io.Writer, path string, selection fasttext.Selection) (unknown int, err error) {
	model, ok := r.Manifest.Artifact(path)
	if !ok {
		return 0, r.Manifest.NoFile(path)
	}
	requests := requestsForWords(selection.Words)
	if selection.Words == nil {
		// Where the facts give no words, the daemon's answer says why.
		inDictionary := max(1, int(release.FactsAs[fasttext.Facts](model.Facts).Words))
		requests = requestsForTop(min(selection.Top, inDictionary))
	}
	total := 0
	for _, request := range requests {
		total += request.count
	}
	for i, request := range requests {
		err := r.askForVectors(ctx, path, request, func(reply vectorsReply) error {
			unknown += reply.unknown
			if i == 0 {
				if _, err := fmt.Fprintf(w, "%d %d\n", total, reply.dim); err != nil {
					return err
				}
			}
			_, err := io.Copy(w, reply.rows)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return unknown, nil
}

func requestsForTop(top int) (requests []vectorsRequest) {
	for skip := 0; skip < top; skip += api.MaxVectors {
		count := min(top-skip, api.MaxVectors)
		requests = append(requests, vectorsRequest{query: fmt.Sprintf("?top=%d&skip=%d", count, skip), count: count})
	}
	return requests
}

func requestsForWords(words []string) (requests []vectorsRequest) {
	for len(words) > 0 {
		var text strings.Builder
		count := 0
		for count < min(len(words), api.MaxVectors) && text.Len()+len(words[count]) < api.MaxWordsBody {
			// The line end comes first, so that no word's start is taken for a byte order mark.
			text.WriteString("\n" + words[count])
			count++
		}
		requests = append(requests, vectorsRequest{words: text.String(), count: count})
		words = words[count:]
	}
	return requests
}

// A vectorsReply is a .vec whose first line has been read.
type vectorsReply struct {
	dim, unknown int
	rows         io.Reader
}

func (r *Release) askForVectors(ctx context.Context, path string, asked vectorsRequest, use func(vectorsReply) error) error {
	url := r.client.URL + api.VectorsPath(r.Manifest.Collection, r.Name, path) + asked.query
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(asked.words))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	response, err := r.client.do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	reply := vectorsReply{rows: bufio.NewReader(response.Body)}
	var count int
	if _, err := fmt.Fscanf(reply.rows, "%d %d\n", &count, &reply.dim); err != nil {
		return r.client.notADaemon(err)
	}
	if count != asked.count {
		return r.client.notADaemon(fmt.Errorf("it gives %d vectors for %d words", count, asked.count))
	}
	if reply.unknown, err = strconv.Atoi(response.Header.Get(api.UnknownWordsHeader)); err != nil {
		return r.client.notADaemon(fmt.Errorf("its reply has no %s", api.UnknownWordsHeader))
	}
	return use(reply)
}
