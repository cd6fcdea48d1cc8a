"""The parameters of the cmdlets that the reader knows, as `Get-Command` lists them. A test compares the two.

`|` separates a name from its aliases, and `=` marks a parameter that takes a value.
"""

COMMON = (
    "verbose|vb debug|db erroraction|ea= warningaction|wa= informationaction|infa= progressaction|proga= "
    "errorvariable|ev= warningvariable|wv= informationvariable|iv= outvariable|ov= outbuffer|ob= "
    "pipelinevariable|pv= whatif|wi confirm|cf"
)
_PATHS = "path= literalpath|pspath|lp="
_FILTERS = "filter= include= exclude="
_WEB = (
    "usebasicparsing uri= httpversion= websession= sessionvariable|sv= allowunencryptedauthentication "
    "authentication= credential= usedefaultcredentials certificatethumbprint= certificate= skipcertificatecheck "
    "sslprotocol= token= useragent= disablekeepalive connectiontimeoutseconds|timeoutsec= "
    "operationtimeoutseconds= headers= skipheadervalidation allowinsecureredirect maximumredirection= "
    "maximumretrycount= preserveauthorizationonredirect retryintervalsec= method= custommethod|cm= "
    "preservehttpmethodonredirect unixsocket= noproxy proxy= proxycredential= proxyusedefaultcredentials body= "
    "form= contenttype= transferencoding= infile= outfile= passthru resume skiphttperrorcheck"
)

SIGNATURES = {
    "remove-item": f"{_PATHS} {_FILTERS} recurse force credential= stream=",
    "get-content": (
        f"readcount= totalcount|first|head= tail|last= {_PATHS} {_FILTERS} force credential= delimiter= wait raw "
        "encoding= asbytestream stream="
    ),
    "import-csv": f"delimiter= {_PATHS} useculture header= encoding=",
    "import-clixml": f"{_PATHS} includetotalcount skip= first=",
    "format-hex": f"{_PATHS} inputobject= encoding= count= offset= raw",
    "set-content": f"value= passthru {_PATHS} {_FILTERS} force credential= nonewline encoding= asbytestream stream=",
    "out-file": f"filepath|{_PATHS} encoding= append force noclobber|nooverwrite width= nonewline inputobject=",
    "export-csv": (
        f"inputobject= {_PATHS} force noclobber|nooverwrite encoding= append delimiter= useculture "
        "includetypeinformation|iti notypeinformation|nti quotefields|qf= usequotes|uq= noheader"
    ),
    "export-clixml": f"depth= {_PATHS} inputobject= force noclobber|nooverwrite encoding=",
    "add-content": f"value= passthru {_PATHS} {_FILTERS} force credential= nonewline encoding= asbytestream stream=",
    "clear-content": f"{_PATHS} {_FILTERS} force credential= stream=",
    "tee-object": f"inputobject= filepath|{_PATHS} append encoding= variable=",
    "new-item": "path= name= itemtype|type= value|target= force credential=",
    "copy-item": (
        f"{_PATHS} destination= container force {_FILTERS} recurse passthru credential= fromsession= tosession="
    ),
    "move-item": f"{_PATHS} destination= force {_FILTERS} passthru credential=",
    "rename-item": f"{_PATHS} newname= force passthru credential=",
    "select-string": (
        f"culture= inputobject= pattern= {_PATHS} raw simplematch casesensitive quiet list noemphasis include= "
        "exclude= notmatch allmatches encoding= context="
    ),
    "get-childitem": (
        f"{_PATHS} {_FILTERS} recurse|s|r depth= force name attributes= followsymlink directory|ad file|af "
        "hidden|ah|h readonly|ar system|as"
    ),
    "get-item": f"{_PATHS} {_FILTERS} force credential= stream=",
    "set-item": f"{_PATHS} value= force passthru {_FILTERS} credential=",
    "resolve-path": f"{_PATHS} relative relativebasepath= force credential=",
    "convert-path": f"{_PATHS} force",
    "join-path": "path|pspath= childpath= additionalchildpath= resolve credential=",
    "split-path": f"{_PATHS} qualifier noqualifier parent leaf leafbase extension resolve isabsolute credential=",
    "test-path": f"{_PATHS} {_FILTERS} pathtype|type= isvalid credential= olderthan= newerthan=",
    "set-location": f"{_PATHS} passthru stackname=",
    "push-location": f"{_PATHS} passthru stackname=",
    "pop-location": "passthru stackname=",
    "get-location": "psprovider= psdrive= stack stackname=",
    "write-output": "inputobject= noenumerate",
    "write-host": "object|msg|message= nonewline separator= foregroundcolor= backgroundcolor=",
    "write-warning": "message|msg=",
    "write-error": (
        "exception= message|msg= errorrecord= category= errorid= targetobject= recommendedaction= "
        "categoryactivity|activity= categoryreason|reason= categorytargetname|targetname= "
        "categorytargettype|targettype="
    ),
    "out-null": "inputobject=",
    "out-string": "stream width= nonewline inputobject=",
    "out-host": "paging inputobject=",
    "invoke-webrequest": _WEB,
    "invoke-restmethod": (
        f"followrellink|fl maximumfollowrellink|ml= responseheadersvariable|rhv= statuscodevariable= {_WEB}"
    ),
    "compress-archive": "path= literalpath|pspath= destinationpath= compressionlevel= update force passthru",
    "expand-archive": "path= literalpath|pspath= destinationpath= force passthru",
    "start-process": (
        "filepath|pspath|path= argumentlist|args= credential|runas= workingdirectory= loaduserprofile|lup "
        "nonewwindow|nnw passthru redirectstandarderror|rse= redirectstandardinput|rsi= "
        "redirectstandardoutput|rso= verb= windowstyle= wait usenewenvironment environment="
    ),
    "set-alias": "name= value= description= option= passthru scope= force",
    "set-variable": "name= value= include= exclude= description= option= force visibility= passthru append scope=",
}
