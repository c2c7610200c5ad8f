"""GitHub on loopback: the documented API for one repository's pull requests and their comments."""

import re

from support.forge import REPOSITORY, Forge, Token

BOT = "github-actions[bot]"
WORKFLOW = Token("ghs_workflow0token0that0writes", BOT, True)
READ_ONLY = Token("ghs_workflow0token0that0reads", BOT, False)
PERSONAL = Token("ghp_personal0token0of0a0robot", "robot", True)
FORBIDDEN = {"message": "Resource not accessible by integration"}


class GitHub(Forge):
    tokens = (WORKFLOW, READ_ONLY, PERSONAL)
    api = f"/api/repos/{REPOSITORY}"

    def api_token(self, headers):
        return self.token_of(headers.get("Authorization", "").removeprefix("Bearer "))

    def route(self, token, request, query, body):
        if request == "POST /api/graphql":
            return 200, {"data": {"viewer": {"login": token.login}}}
        if not request.startswith("GET"):
            if not token.writes:
                return 403, FORBIDDEN
            if len(body["body"]) > 65536:
                return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        if request == "GET /pulls":
            return 200, [pull for pull in self.pulls.values() if pull["state"] == query["state"]
                         and pull["head"]["label"] == query["head"]]
        if found := re.fullmatch(r"GET /commits/(\w+)/pulls", request):
            return 200, [pull for pull in self.pulls.values()
                         if found[1] in (pull["head"]["sha"], pull["merge_commit_sha"])]
        if (found := re.fullmatch(r"GET /pulls/(\d+)", request)) and int(found[1]) in self.pulls:
            return 200, self.pulls[int(found[1])]
        if found := re.fullmatch(r"GET /issues/(\d+)/comments", request):
            return self.page(request, self.comments_on(int(found[1])), query, usual_size=30)
        if found := re.fullmatch(r"POST /issues/(\d+)/comments", request):
            return 201, self.add_comment(int(found[1]), token.login, body["body"])
        if found := re.fullmatch(r"PATCH /issues/comments/(\d+)", request):
            # Write access lets one edit anybody's comment.
            for comment in self.comments:
                if comment["id"] == int(found[1]):
                    comment["body"] = body["body"]
                    return 200, comment
        return 404, {"message": "Not Found"}
