package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A publicKey is the flag --key.
type publicKey struct{ key *string }

func keyFlag(cmd *cobra.Command, key *string) {
	cmd.Flags().Var(publicKey{key}, "key", "trust this minisign public key, or the file that holds it, in place of the pinned one")
}

func (k publicKey) String() string { return *k.key }
func (k publicKey) Type() string   { return "KEY" }

func (k publicKey) Set(value string) (err error) {
	*k.key, err = signing.ReadPublic(value)
	return err
}

func (a *app) pullCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull RELEASE [PATH...] --to DIR",
		Short: "Download a release, or some of it, and verify every byte",
		Long: "Download a release, or some of it. Each file is verified against the signed checksums before it gets\n" +
			"its name. Run it again to resume: the folder stays at the same release, even if an alias has moved.\n" +
			"A PATH is a file, a folder or a pattern. PATHs, --region, --kind and --variant each narrow the choice.",
		Example: "  acervo pull latest --collection dialects --to data --region DZ,MA --variant train\n" +
			"  acervo pull v1 models/DZ 'data/*/test-*.parquet' --collection dialects --to dialects\n" +
			"  acervo pull latest --to models --region MX --kind fasttext-vec --dim 32\n" +
			"  acervo pull v1 --to copy --from https://mirror.example.org/public",
		Args: takes(1, many),
	}
	request := pull.Request{Say: a.say}
	flags := cmd.Flags()
	flags.StringVar(&request.To, "to", "", "the `DIR` to download into")
	flags.StringSliceVar(&request.Regions, "region", nil, "only these regions' files, by `CODE`")
	flags.StringSliceVar(&request.Kinds, "kind", nil, "only files of this `KIND`")
	variants := flags.StringSlice("variant", nil, "only the variant of this `NAME`, such as train")
	dims := flags.StringSlice("dim", nil, "the same as --variant, for a `NUMBER` such as 32")
	from := flags.StringArray("from", nil, "download from the daemon or mirror at this `URL`; repeat it for mirrors to fall back on")
	flags.BoolVar(&request.Force, "force", false, "replace files in the folder that are not the release's")
	keyFlag(cmd, &request.Key)
	format := formatFlag(cmd, "text", "json")
	_ = cmd.MarkFlagRequired("to")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		request.Release, request.Paths = args[0], args[1:]
		request.Variants = slices.Concat(*variants, *dims)
		if request.Collection, err = a.collectionName(); err != nil {
			return err
		}
		if err := a.findOrigins(cmd.Context(), *from, &request); err != nil {
			return err
		}
		request.Display = progress.New(a.stderr)
		result, err := pull.Pull(cmd.Context(), request)
		request.Display.Close()
		if err != nil {
			return err
		}
		a.warnOfYank(result.Release, result.Yank)
		a.warnOfCandidate(result.Release, result.Candidate)
		a.sayWithdrawn(result.Withdrawn)
		return a.report(*format, result, func() {
			a.printf("pulled %s into %s: %s, %s, verified; fetched %s", result.Release, request.To,
				words.Count(len(result.Files), "file"), words.Bytes(result.Size), bothSizes(result.Fetched, result.Transferred))
		})
	}
	return cmd
}

func parseOrigins(from []string, collection string) (origins []origin.Origin, err error) {
	for _, url := range from {
		o, err := origin.Parse(url, collection)
		if err != nil {
			return nil, err
		}
		origins = append(origins, o)
	}
	return origins, nil
}

func (a *app) findOrigins(ctx context.Context, from []string, request *pull.Request) (err error) {
	if len(from) > 0 {
		if len(from) == 1 {
			request.Mirrors = client.MirrorsOf(ctx, from[0], request.Collection, request.Release)
		}
		request.Origins, err = parseOrigins(from, request.Collection)
		return err
	}
	var token string // which no mirror is ever sent
	switch daemon, err := a.daemon(ctx); {
	case err == nil:
		token = daemon.Token
		request.Mirrors = daemon.PublicMirrors(ctx, request.Collection, request.Release)
	case !errors.Is(err, fault.Unavailable) || !pull.KnowsMirrors(client.Address(), request.Collection):
		return err
	}
	home, err := origin.Daemon(client.Address(), token, request.Collection)
	request.Origins = []origin.Origin{home}
	return err
}

func (a *app) sayWithdrawn(withdrawn []pull.Withdrawn) {
	for _, w := range withdrawn {
		a.say("%s was withdrawn: %s", w.Path, words.Line(w.Reason))
	}
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify DIR",
		Short:   "Check a copy of a release against its signature, offline",
		Example: "  acervo verify copy\n  acervo verify copy --key signing.pub",
		Args:    takes(1, 1),
	}
	var key string
	keyFlag(cmd, &key)
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		display := progress.New(a.stderr)
		v, err := pull.Verify(cmd.Context(), args[0], key, display)
		display.Close()
		if err != nil {
			return err
		}
		a.warnOfCandidate(v.Release, v.Candidate)
		a.sayWithdrawn(v.Withdrawn)
		err = a.report(*format, v, func() { a.printVerification(v) })
		if err == nil && !v.OK {
			err = fault.Mismatch.Errorf("%s is not a whole copy; %s", args[0], howToMend(args[0], v))
		}
		return err
	}
	return cmd
}

func howToMend(dir string, v *pull.Verification) string {
	if v.NotPulled > 0 { // a pull with no filters would fetch the rest of the release too
		return "to mend it, repeat the `acervo pull` that made it, with --force"
	}
	return "`" + commandFor(v.Collection, "pull", v.Release, "--to", dir, "--force") + "` mends it"
}

func (a *app) printVerification(v *pull.Verification) {
	for _, d := range v.Differences {
		a.printf("%s: damaged, or changed: its SHA-256 is %s, and the signed one is %s", d.Path, d.Found.Digest, d.Signed.Digest)
	}
	for _, path := range v.Missing {
		a.printf("%s: missing", path)
	}
	summary := []string{"signature good", words.Count(len(v.Verified), "file") + " verified"}
	if v.NotPulled > 0 {
		summary = append(summary, words.Count(v.NotPulled, "file")+" not pulled")
	}
	a.printf("%s %s: %s", v.Collection, v.Release, strings.Join(summary, ", "))
}
