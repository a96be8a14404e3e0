package transformers

import "github.com/ingeotec/acervo/internal/check"

const saveAgain = "save the model and its tokenizer again, into an empty folder"

var (
	ruleUnreadable = check.ErrorRule("transformers/unreadable", "A config, an index or a tokenizer is not the JSON that its library expects.",
		"correct it, or save it again")
	ruleRemoteCode = check.ErrorRule("transformers/remote-code", "Loading the model would run code that is not its library's own, as auto_map asks.",
		"remove the entry, or review the code and waive this")
	ruleMissing = check.ErrorRule("transformers/missing-file", "The folder lacks its config, its weights, a shard, their index or a module.",
		"copy the whole folder again")
	ruleIndex  = check.ErrorRule("transformers/index", "The index and the shards disagree on which tensors are where.", saveAgain)
	ruleConfig = check.ErrorRule("transformers/config", "The config gives another vocabulary size, width, depth or number of labels than the weights have.",
		saveAgain)
	ruleTokenizer = check.ErrorRule("transformers/tokenizer", "The tokenizer gives IDs for which the model's embedding has no row.",
		"save the tokenizer that the model was trained with, or call resize_token_embeddings")
	ruleDoubtful = check.WarningRule("transformers/doubtful-fit", "The config, the tokenizer and the weights seem not to fit, in a way that some models intend.",
		"load the model and try it on some text")
	ruleNoTokenizer = check.WarningRule("transformers/no-tokenizer", "A model of text has no tokenizer in its folder.",
		"save the tokenizer into the same folder")
	ruleLeftover = check.WarningRule("transformers/leftover", "The folder holds checkpoints, an optimizer's state, or files of an earlier save.",
		"remove what is not to be published, or list it in .acervoignore")
)
