package render

import "fmt"

// VectorRequests returns the ways to ask a fastText model for the vectors of the words in words.txt.
// route is where the daemon answers for the model at path.
func (p Published) VectorRequests(path, route string) []Snippet {
	const python = `import %s
with open("words.txt", "rb") as words:
    request = urllib.request.Request(%q, data=words.read()%s)
with urllib.request.urlopen(request) as reply:
    rows = [line.split() for line in reply.read().splitlines()[1:]]
vectors = {row[0].decode(): [float(x) for x in row[1:]] for row in rows}`
	imports, headers := "urllib.request", ""
	if p.needsToken() {
		imports, headers = "os, urllib.request", `, headers={"Authorization": "Bearer " + os.environ["ACERVO_TOKEN"]}`
	}
	export := fmt.Sprintf("ACERVO_URL=%s acervo export vec %s %s --collection %s --words words.txt --out words.vec",
		shell(p.Base), p.Release, shell(path), p.Collection)
	return []Snippet{
		{"acervo", "sh", export},
		{"curl", "sh", fmt.Sprintf("%s -fsS --data-binary @words.txt -o words.vec %s", p.curl(), shell(p.Base+route))},
		{"Python", "python", fmt.Sprintf(python, imports, p.Base+route, headers)},
	}
}
