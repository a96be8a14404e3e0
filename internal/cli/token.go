package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
)

// A span is a flag for a length of time, which may be in days, weeks or years.
type span = model.Duration

func (a *app) tokenCommand() *cobra.Command {
	return parent("token", "Manage the tokens that may read, propose, publish or administer",
		a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
}

func (a *app) tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it once",
		Long: "Make a token, and print it once. Each scope includes those before it:\n\n" +
			"  read     see candidates and private collections\n" +
			"  propose  add candidates, and make nothing public\n" +
			"  publish  publish, approve, discard, alias and yank\n" +
			"  admin    everything else",
		Example: "  acervo token create ci --scope propose --expires 90d\n  acervo token create ana --scope read --collection dialects",
		Args:    takes(1, 1),
	}
	scope := cmd.Flags().String("scope", string(api.Publish), "the `SCOPE`: read, propose, publish or admin")
	// This hides the flag that all commands share, whose default would limit every token.
	collections := cmd.Flags().StringSlice("collection", nil, "limit it to the collections of these `NAMES`; without it, a token covers all")
	lifetime := span(365 * 24 * time.Hour)
	cmd.Flags().Var(&lifetime, "expires", "the `TIME` for which it works, such as 12h or 90d; 0 is for ever")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		daemon, err := a.daemon(cmd.Context())
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("collection") && len(*collections) == 0 {
			return usageError(cmd, errors.New("--collection is empty; name a collection, or leave it out for a token that covers all"))
		}
		wanted := api.Token{Name: args[0], Scope: api.Scope(strings.ToLower(*scope)), Collections: *collections}
		if lifetime > 0 {
			wanted.Expires = new(time.Now().UTC().Add(time.Duration(lifetime)))
		}
		token, err := daemon.AddToken(cmd.Context(), wanted)
		if err != nil {
			return err
		}
		return a.report(*format, token, func() {
			a.printf("%s", token.Secret)
			a.say("this is the only time that it is shown; give it to commands as ACERVO_TOKEN")
		})
	}
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	return listCommand(a, "list", "List the tokens", "  acervo token list", (*client.Client).Tokens,
		[]string{"ID", "NAME", "SCOPE", "STATE", "CREATED", "EXPIRES", "COLLECTIONS"}, func(t api.Token) []string {
			expires := "never"
			if t.Expires != nil {
				expires = t.Expires.Format(time.DateTime)
			}
			covered := cmp.Or(strings.Join(t.Collections, ", "), "all")
			return []string{strconv.FormatInt(t.ID, 10), t.Name, string(t.Scope), t.State(), t.Created.Format(time.DateTime), expires, covered}
		})
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID|NAME",
		Short:   "Stop a token from working, or every token of that name",
		Example: "  acervo token revoke ci",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			daemon, err := a.daemon(cmd.Context())
			if err == nil {
				err = daemon.RevokeToken(cmd.Context(), args[0])
			}
			if err == nil {
				a.printf("revoked %s", args[0])
			}
			return err
		},
	}
}

func (a *app) auditCommand() *cobra.Command {
	var limit int
	events := func(c *client.Client, ctx context.Context) ([]api.Event, error) { return c.Events(ctx, limit) }
	cmd := listCommand(a, "audit", "Show who changed what, newest first", "  acervo audit --limit 20", events,
		[]string{"TIME", "WHO", "ACTION", "SUBJECT", "DETAIL"}, func(e api.Event) []string {
			return []string{e.Time.Format(time.DateTime), e.Actor, e.Action, e.Subject, words.Line(e.Detail)}
		})
	cmd.Flags().IntVar(&limit, "limit", 100, "show at most `N` events")
	return cmd
}
