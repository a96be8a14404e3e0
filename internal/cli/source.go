package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// daemon connects on first use.
func (a *app) daemon(ctx context.Context) (*client.Client, error) {
	if a.client != nil {
		return a.client, nil
	}
	c, err := client.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c.Formats = a.formats
	a.client = c
	return c, nil
}

func collectionVariable() string { return strings.TrimSpace(os.Getenv("ACERVO_COLLECTION")) }

// defaultCollection is what a command uses without --collection.
func defaultCollection() string { return cmp.Or(collectionVariable(), collection.Default) }

func (a *app) collectionIsChosen() bool { return a.named || collectionVariable() != "" }

// commandFor spells a command to suggest, so that it acts on a collection as it stands.
func commandFor(collection string, args ...string) string {
	if collection != defaultCollection() {
		args = append(args, "--collection", collection)
	}
	return "acervo " + strings.Join(args, " ")
}

func (a *app) collectionIsFile() bool {
	extension := strings.ToLower(filepath.Ext(a.collectionFlag))
	return extension == ".yaml" || extension == ".yml" || filepath.Base(a.collectionFlag) != a.collectionFlag
}

// collection returns the definition that --collection names.
func (a *app) collection(ctx context.Context) (*collection.Collection, error) {
	c, _, err := a.definition(ctx)
	return c, err
}

// definition returns a file's definition, or else the daemon's, which publish
// would use. If there is no daemon to ask, it assumes a built-in one.
func (a *app) definition(ctx context.Context) (c *collection.Collection, assumed bool, err error) {
	if a.collectionIsFile() {
		c, err = collection.Read(a.collectionFlag, a.formats.Names()...)
		return c, false, err
	}
	a.usedDefault = !a.collectionIsChosen()
	builtIn, err := collection.BuiltIn(a.collectionFlag)
	if a.client == nil && !errors.Is(err, fault.NotFound) {
		if c := nearbyDefinition(ctx, a.collectionFlag); c != nil {
			return c, false, nil
		}
		return builtIn, true, err
	}
	daemon, err := a.daemon(ctx)
	if err != nil {
		return nil, false, fault.Of(err).Errorf("%s is no built-in collection or YAML file, and there is %w", a.collectionFlag, err)
	}
	c, err = daemon.Collection(ctx, a.collectionFlag)
	return c, false, err
}

// nearbyWait is how long a command that can do without a daemon waits for its answer.
const nearbyWait = 2 * time.Second

// nearbyDefinition returns the definition that a daemon has, or nil if none answers promptly.
func nearbyDefinition(ctx context.Context, name string) *collection.Collection {
	daemon := client.Nearby()
	if daemon == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, nearbyWait)
	defer cancel()
	definition, err := daemon.Collection(ctx, name)
	if err != nil {
		return nil
	}
	return definition
}

func (a *app) collectionName() (string, error) {
	if !a.collectionIsFile() {
		a.usedDefault = !a.collectionIsChosen()
		return a.collectionFlag, collection.ValidateName("collection", a.collectionFlag)
	}
	c, err := collection.Read(a.collectionFlag, a.formats.Names()...)
	if err != nil {
		return "", err
	}
	return c.Name, nil
}

// remote returns the daemon, and the name there of the collection.
func (a *app) remote(ctx context.Context) (daemon *client.Client, collection string, err error) {
	if collection, err = a.collectionName(); err != nil {
		return nil, "", err
	}
	daemon, err = a.daemon(ctx)
	return daemon, collection, err
}

// folder matches local files to the collection's cells.
func (a *app) folder(ctx context.Context, paths ...string) (*check.Folder, error) {
	c, assumed, err := a.definition(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := release.Scan(c, paths...)
	if err != nil {
		return nil, err
	}
	switch {
	case a.usedDefault && len(folder.Artifacts()) == 0 && len(folder.Ignored) > 0:
		a.explainNoMatch(ctx)
	case assumed && mayFitAnotherDefinition(folder):
		a.say("no daemon answered, so files are matched to the built-in definition of %s; --collection FILE gives another", c.Name)
	}
	return check.NewFolder(folder, a.formats), nil
}

// mayFitAnotherDefinition reports whether files were ignored that look like
// artifacts, as those of a region that the definition lacks do.
func mayFitAnotherDefinition(folder *release.Folder) bool {
	extensions := map[string]bool{}
	for _, a := range folder.Artifacts() {
		extensions[filepath.Ext(a.Source)] = true
	}
	return slices.ContainsFunc(folder.Ignored, func(name string) bool { return len(extensions) == 0 || extensions[filepath.Ext(name)] })
}

// release opens a RELEASE argument: a release or alias on the daemon.
func (a *app) release(ctx context.Context, name string) (*client.Release, error) {
	daemon, collection, err := a.remote(ctx)
	if err != nil {
		return nil, err
	}
	return daemon.Release(ctx, collection, name)
}

const whatSourceIs = "A SOURCE is a folder, or a release or alias on the daemon."

// source opens a SOURCE argument: a folder, or else a release or alias on the daemon.
func (a *app) source(ctx context.Context, name string) (view, error) {
	info, err := os.Stat(name)
	isFolder := err == nil && info.IsDir()
	if !isFolder && collection.ValidateName("release", name) == nil {
		published, err := a.release(ctx, name)
		if err != nil {
			return nil, err
		}
		return releaseView{published, a}, nil
	}
	folder, err := a.folder(ctx, name)
	if err != nil {
		return nil, err
	}
	// A folder whose files cannot be told apart would give an arbitrary answer.
	if len(folder.Rivals) > 0 {
		return nil, fault.Rejected.Errorf("%s", check.Names(folder.Folder)[0].Message)
	}
	return folderView{folder, a}, nil
}
