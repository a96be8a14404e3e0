package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/deposit"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/invenio"
)

// citable is what doi reports.
type citable struct {
	Release  string `json:"release"`
	DOI      string `json:"doi"`
	Recorded bool   `json:"recorded"` // in the signed index
}

func (a *app) doiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doi RELEASE [DOI]",
		Short: "Get a release a DOI from Zenodo, or record one that it has",
		Long: "With a DOI, record it in the signed index. Without one, deposit the release's README, manifest, sums and signature\n" +
			"at Zenodo or another InvenioRDM, with the token in ACERVO_DOI_TOKEN. That is for ever, so it shows the record and asks.\n" +
			"Running it again finishes an interrupted deposit, and makes no second record.",
		Example: "  acervo doi v2 --service https://sandbox.zenodo.org\n  acervo doi v2\n  acervo doi v1 10.5281/zenodo.1234567",
		Args:    takes(1, 2),
	}
	service := cmd.Flags().String("service", "https://zenodo.org", "the `URL` of the InvenioRDM")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	undo := cmd.Flags().Bool("undo", false, "take a DOI that was recorded by mistake out of the index")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if *undo && len(args) > 1 {
			return usageError(cmd, errors.New("--undo takes no DOI"))
		}
		r, err := a.release(ctx, args[0])
		if err != nil {
			return err
		}
		if r.Candidate {
			return fault.Conflict.Errorf("%s is a candidate, and only a release has a DOI; `%s` publishes it",
				r.Name, commandFor(r.Manifest.Collection, "approve", r.Name))
		}
		a.warnOfYank(r.Name, r.Yank)

		result := citable{Release: r.Name, DOI: r.DOI}
		trial := false
		switch {
		case *undo:
			result.DOI = ""
		case len(args) > 1:
			result.DOI, err = givenDOI(r, args[1])
		case r.DOI == "":
			result.DOI, err = a.deposit(ctx, r, *service, *yes)
			trial = deposit.IsTrial(result.DOI)
		}
		if err != nil {
			return err
		}
		if trial {
			a.say("this is a sandbox's DOI, which never resolves, so it is not recorded")
		} else if result.DOI != r.DOI {
			if err := a.client.SetDOI(ctx, r.Manifest.Collection, r.Name, result.DOI); err != nil {
				return err
			}
		}
		result.Recorded = result.DOI != "" && !trial
		return a.report(*format, result, func() {
			if result.DOI == "" {
				a.printf("%s has no DOI", r.Name)
			} else {
				a.printf("%s has the DOI %s", r.Name, result.DOI)
			}
		})
	}
	return cmd
}

// givenDOI reads a DOI that was typed for a release, and lets it replace no other.
func givenDOI(r *client.Release, typed string) (string, error) {
	doi, err := release.ParseDOI(typed)
	if err == nil && r.DOI != "" && !strings.EqualFold(r.DOI, doi) {
		return "", fault.Conflict.Errorf("%s has the DOI %s; if that is wrong, first run `acervo doi %[1]s --undo`", r.Name, r.DOI)
	}
	return doi, err
}

// deposit gets a release a DOI, once the person has agreed to the record.
func (a *app) deposit(ctx context.Context, r *client.Release, address string, agreed bool) (string, error) {
	token := strings.TrimSpace(os.Getenv("ACERVO_DOI_TOKEN"))
	service, err := invenio.New(address, token)
	if err != nil {
		return "", err
	}
	if token == "" {
		return "", fault.Unauthorized.Errorf("set ACERVO_DOI_TOKEN to a personal access token of %s, with the scopes deposit:write and deposit:actions", service.URL)
	}
	plan, err := deposit.Prepare(ctx, a.client, service, r)
	if err != nil {
		return "", err
	}
	if !plan.Finished() {
		for _, row := range plan.Rows() {
			a.say("%-12s %s", row[0], row[1])
		}
		if !agreed && !a.confirm("Publish this record? It can never be deleted.") {
			return "", fault.Invalid.Errorf("nothing was deposited; answer yes, or pass --yes")
		}
	}
	doi, err := plan.Publish(ctx)
	if err != nil {
		return "", fmt.Errorf("%w; running this again makes no second record", err)
	}
	return doi, nil
}
