package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// daemon connects on first use.
func (a *app) daemon(ctx context.Context) (c *client.Client, err error) {
	if a.client == nil {
		a.client, err = client.Connect(ctx)
	}
	return a.client, err
}

func (a *app) collectionIsFile() bool {
	extension := strings.ToLower(filepath.Ext(a.collectionFlag))
	return extension == ".yaml" || extension == ".yml" || filepath.Base(a.collectionFlag) != a.collectionFlag
}

// collection returns the definition that --collection names. A command that
// has the daemon at hand takes the daemon's; others need it only for a
// collection that is not built in.
func (a *app) collection(ctx context.Context) (*collection.Collection, error) {
	if a.collectionIsFile() {
		return collection.Read(a.collectionFlag)
	}
	if c, err := collection.BuiltIn(a.collectionFlag); a.client == nil && !errors.Is(err, fault.NotFound) {
		return c, err
	}
	daemon, err := a.daemon(ctx)
	if err != nil {
		return nil, fault.Of(err).Errorf("%s is no built-in collection or YAML file, and there is %w", a.collectionFlag, err)
	}
	return daemon.Collection(ctx, a.collectionFlag)
}

func (a *app) collectionName() (string, error) {
	if !a.collectionIsFile() {
		return a.collectionFlag, collection.ValidateName("collection", a.collectionFlag)
	}
	c, err := collection.Read(a.collectionFlag)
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
	c, err := a.collection(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := release.Scan(c, paths...)
	return &check.Folder{Folder: folder}, err
}

// release opens a RELEASE argument: a release or alias on the daemon.
func (a *app) release(ctx context.Context, name string) (*client.Release, error) {
	daemon, collection, err := a.remote(ctx)
	if err != nil {
		return nil, err
	}
	return daemon.Release(ctx, collection, name)
}

// source opens a SOURCE argument: a folder, or else a release or alias on the daemon.
func (a *app) source(ctx context.Context, name string) (check.Source, error) {
	if info, err := os.Stat(name); (err != nil || !info.IsDir()) && collection.ValidateName("release", name) == nil {
		return a.release(ctx, name)
	}
	folder, err := a.folder(ctx, name)
	if err != nil {
		return nil, err
	}
	// A folder whose files cannot be told apart would give an arbitrary answer.
	if len(folder.Rivals) > 0 {
		return nil, fault.Rejected.Errorf("%s", check.Names(folder.Folder)[0].Message)
	}
	return folder, nil
}
