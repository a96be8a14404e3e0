package s3_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/internal/testbed"
)

// setenv gives the test made-up credentials and no AWS settings but these.
func setenv(t *testing.T, pairs ...string) {
	blank := strings.Fields("AWS_ACCESS_KEY_ID=key AWS_SECRET_ACCESS_KEY=secret AWS_REGION= AWS_DEFAULT_REGION= AWS_PROFILE=")
	for _, list := range [][]string{testbed.Offline, blank, pairs} {
		for _, pair := range list {
			name, value, _ := strings.Cut(pair, "=")
			t.Setenv(name, value)
		}
	}
}

func TestURLFollowsTheSettingsInUse(t *testing.T) {
	profiles := filepath.Join(t.TempDir(), "config")
	text := "[profile paris]\nregion = eu-west-3\n[profile campus]\nendpoint_url = https://s3.example.edu\n"
	if err := os.WriteFile(profiles, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		config    s3.Config
		env, want string
	}{
		{want: "https://s3.us-east-1.amazonaws.com"},
		{env: "AWS_REGION=sa-east-1", want: "https://s3.sa-east-1.amazonaws.com"},
		{env: "AWS_REGION=cn-north-1", want: "https://s3.cn-north-1.amazonaws.com.cn"},
		{env: "AWS_ENDPOINT_URL=https://example.org/s3/", want: "https://example.org/s3"},
		{env: "AWS_ENDPOINT_URL_S3=https://example.org", want: "https://example.org"},
		{env: "AWS_PROFILE=paris", want: "https://s3.eu-west-3.amazonaws.com"},
		{config: s3.Config{Profile: "campus"}, want: "https://s3.example.edu"},
		{config: s3.Config{Region: "eu-north-1"}, env: "AWS_REGION=sa-east-1", want: "https://s3.eu-north-1.amazonaws.com"},
		{config: s3.Config{Endpoint: "https://example.net"}, env: "AWS_ENDPOINT_URL=https://example.org", want: "https://example.net"},
	} {
		t.Run(c.want, func(t *testing.T) {
			setenv(t, append(strings.Fields(c.env), "AWS_CONFIG_FILE="+profiles)...)
			c.config.Bucket, c.config.Prefix = "lab.models", "public"
			got, err := s3.New(c.config).URL(t.Context())
			if err != nil || got.String() != c.want+"/lab.models/public" {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestR2HasNoPublicEndpoint(t *testing.T) {
	setenv(t)
	_, err := s3.New(s3.Config{Bucket: "models", Endpoint: "https://account.r2.cloudflarestorage.com"}).URL(t.Context())
	if err == nil || !strings.Contains(err.Error(), "public_url") {
		t.Errorf("got %v", err)
	}
}

func TestEachCodeHasItsCure(t *testing.T) {
	setenv(t)
	for _, c := range []struct {
		status        int
		code, message string
		class         *fault.Class
		cure          string
	}{
		{403, "AccessDenied", "Access Denied", fault.Unauthorized, "lack a right"},
		{403, "AccessDenied", "User: me is not authorized to perform: kms:Decrypt on resource: key", fault.Unauthorized, "kms:Decrypt and kms:GenerateDataKey"},
		{403, "AccessDenied", "Cannot download file, download bandwidth or transaction (Class B) cap exceeded.", fault.NoSpace, "reached a limit"},
		{403, "InvalidObjectState", "", fault.Forbidden, "restore-object"},
		{403, "InvalidAccessKeyId", "", fault.Unauthorized, "does not know the access key"},
		{403, "SignatureDoesNotMatch", "", fault.Unauthorized, "secret key"},
		{403, "RequestTimeTooSkewed", "", fault.Invalid, "clock"},
		{403, "AllAccessDisabled", "", fault.Forbidden, "the provider"},
		{403, "ObjectLockedByBucketPolicy", "", fault.Forbidden, "lift the lock"},
		{403, "QuotaExceeded", "", fault.NoSpace, "reached a limit"},
		{400, "ExpiredToken", "", fault.Unauthorized, "renew"},
		{400, "KMS.DisabledException", "", fault.Forbidden, "enable it"},
		{400, "AuthorizationHeaderMalformed", "", fault.Invalid, "`region`"},
		{400, "SomethingNew", "its own words", fault.Invalid, "400 SomethingNew: its own words"},
	} {
		t.Run(c.code, func(t *testing.T) {
			refuse := testbed.S3Error(c.status, c.code, c.message)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { refuse(w, r, nil) }))
			defer server.Close()
			bucket := s3.New(s3.Config{Bucket: "models", Endpoint: server.URL})
			_, byGet := bucket.ReadFile(t.Context(), "a.bin")
			_, byHead := bucket.Open(t.Context(), "a.bin")
			for _, err := range []error{byGet, byHead} {
				if !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.cure) {
					t.Errorf("got %v, want a fault %q that says %q", err, c.class, c.cure)
				}
			}
		})
	}
}
