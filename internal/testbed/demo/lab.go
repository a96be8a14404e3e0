package demo

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// labAccuracies are the lab's regions, with the figure that each one's card claims.
var labAccuracies = map[string]float64{"AR": 0.88, "ES": 0.86, "MX": 0.91}

// labels are the topics into which the lab sorts sentences.
var labels = []string{"food", "sport", "travel", "work"}

var splits = []struct {
	name         string
	shards, rows int // the rows are those of one shard
}{{"train", 2, 400}, {"validation", 1, 100}, {"test", 1, 100}}

// WriteLab puts a made-up lab's folder under dir, laid out as datasets and
// transformers would save it. Each of three regions has sentences labelled by
// topic, in Parquet splits, and a tiny classifier with random weights.
func WriteLab(dir string) error {
	files := map[string][]byte{"README.md": []byte(labReadme)}
	for region, accuracy := range labAccuracies {
		words := wordsOf(region)
		chance := random(0, region+" sentences")
		for _, split := range splits {
			for shard := range split.shards {
				name := fmt.Sprintf("data/%s/%s-%05d-of-%05d.parquet", region, split.name, shard, split.shards)
				files[name] = shardOf(words, split.rows, chance)
			}
		}
		for name, data := range classifier(words, random(0, region+" weights")) {
			files["models/"+region+"/"+name] = data
		}
		files["models/"+region+"/README.md"] = fmt.Appendf(nil, classifierCard, region, accuracy)
	}
	return writeFiles(dir, files)
}

type labelledSentence struct {
	Text  string `parquet:"text"`
	Label string `parquet:"label"`
}

func shardOf(words []word, rows int, chance *rand.Rand) []byte {
	sentences := make([]labelledSentence, rows)
	for i := range sentences {
		label := labels[chance.IntN(len(labels))]
		sentences[i] = labelledSentence{Text: sentence(words, label, chance), Label: label}
	}
	var data bytes.Buffer
	must(parquet.Write(&data, sentences, parquet.Compression(&parquet.Snappy)))
	return data.Bytes()
}

// sentence strings together words of a topic and of grammar. It is long enough
// that no two splits share one.
func sentence(words []word, topic string, chance *rand.Rand) string {
	fitting := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.topic != topic && w.topic != "grammar" })
	texts := make([]string, 8)
	for i := range texts {
		texts[i] = fitting[chance.IntN(len(fitting))].text
	}
	return strings.Join(texts, " ")
}

const labReadme = `---
license: mit
language: [es]
---
# Topics

Sentences from three countries, labelled by topic, and a classifier for each country.
All of it is made up, to show how a release looks.
`

const classifierCard = `---
license: mit
language: [es]
model-index:
- name: Topics %[1]s
  results:
  - task: {type: text-classification}
    dataset: {type: topics, name: Topics, split: test}
    metrics: [{type: accuracy, value: %.2[2]f}]
- name: most frequent label
  results:
  - task: {type: text-classification}
    dataset: {type: topics, name: Topics, split: test}
    metrics: [{type: accuracy, value: 0.25}]
---
# Topic classifier for %[1]s

A tiny BERT with random weights. It and its figures are made up, to show how a release looks.
`
