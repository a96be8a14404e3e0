package propose

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/ingeotec/acervo/internal/base/words"
)

// leftovers are what a training run leaves beside its results, in gitignore's syntax.
var leftovers = []struct{ what, patterns string }{
	{"checkpoints", "checkpoint-[0-9]*/ last-checkpoint/ global_step[0-9]*/"},
	{"an optimizer's state", "optimizer.pt optimizer.bin scheduler.pt scheduler.bin scaler.pt rng_state*.pth *optim_states.pt"},
	{"logs", "*.log *.tfevents.* trainer_state.json wandb/ mlruns/ lightning_logs/ slurm-*.out nohup.out"},
	{"Python's cache", "__pycache__/"},
}

// withoutLeftovers returns the other paths, and the patterns that leave those out of any release.
func (p *Proposal) withoutLeftovers(paths []string) (kept, ignore []string) {
	kept = slices.Clone(paths)
	for _, leftover := range leftovers {
		var found []string
		for text := range strings.FieldsSeq(leftover.patterns) {
			pattern, before := gitignore.ParsePattern(text, nil), len(found)
			kept = slices.DeleteFunc(kept, func(path string) bool {
				matches := pattern.Match(strings.Split(path, "/"), false) == gitignore.Exclude
				if matches {
					found = append(found, path)
				}
				return matches
			})
			if len(found) > before {
				ignore = append(ignore, text)
			}
		}
		if len(found) > 0 {
			p.note("left out as %s, under `ignore`: %s, such as %s", leftover.what, words.Count(len(found), "file"), found[0])
		}
	}
	return kept, ignore
}
