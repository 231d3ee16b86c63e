import{r as e}from"./rolldown-runtime-BLXQ4ufn.js";import{Kt as t,T as n,U as r,a as i,c as a,ct as o,i as s,k as c,m as l,n as u,r as d,vn as f,z as p}from"./shared-Dl0FN9Ko.js";import{$ as m,G as h,S as g,U as _,Vn as v,Z as y,at as b,cn as x,j as S,pt as C,r as w,t as T}from"./libraries-BPEffqjp.js";import{t as E}from"./FieldTable-Bf4Wbmhj.js";var D=e(v(),1),O=x(),k=65536;function A({old:e,onClose:t}){let{t:n}=w(`commandTypes`),r=T({initialValues:{source:e?.source??``}});return O.jsxs(u,{method:f.method.putCommandType,request:r.values,form:r,title:e?n(`put.editTitle`,{name:e.name}):n(`put.add`),confirm:n(`put.confirm`),size:`xl`,onDone:function({commandType:e,warnings:t}){let r=e?.name;g.show({message:n(`put.done`,{name:r})});for(let e of t)g.show({title:n(`put.warning`,{name:r}),message:e,color:`yellow`,autoClose:!1})},onClose:t,children:[O.jsx(_,{label:n(`put.source`),description:n(`put.hint`),rows:15,wrap:`off`,resize:`vertical`,spellCheck:!1,styles:{input:{fontFamily:`var(--mantine-font-family-monospace)`}},"data-autofocus":!0,...r.getInputProps(`source`)}),O.jsxs(C,{gap:`xs`,children:[O.jsx(h,{accept:`.proto`,onChange:async function(e){e&&e.size>k?r.setFieldError(`source`,n(`put.tooLarge`)):e&&r.setFieldValue(`source`,await e.text())},children:e=>O.jsx(y,{size:`xs`,variant:`default`,...e,children:n(`put.file`)})}),r.values.source===``&&O.jsx(y,{size:`xs`,variant:`default`,onClick:()=>r.setFieldValue(`source`,`syntax = "proto3";

import "buf/validate/validate.proto";
import "dakik/command/v1/options.proto";

// Adds fertiliser to the water.
message Dose {
  option (dakik.command.v1.command_type) = {
    name: "DOSE"
    max_lateness: {seconds: 600}
    supersedes: ["DOSE"]
    match_field: "tank"
    safe: false
  };

  // Which tank to draw from.
  uint32 tank = 1 [(buf.validate.field).uint32 = {gte: 1, lte: 4}];
  // How much to add.
  double litres = 2 [(buf.validate.field).double = {gt: 0, lte: 50}];
}
`),children:n(`put.example`)})]})]})}var{listCommandTypes:j,putCommandType:M}=f.method;function N(){let{t:e}=w([`commandTypes`,`shared`]),i=c()(M),[s,l]=D.useState(),u=[{header:e(`name`),cell:e=>O.jsx(P,{type:e})},{header:e(`fields`),cell:({fields:e})=>e.map(e=>e.name).join(`, `)},{header:e(`lateness`),cell:({maxLateness:t})=>t?p(t):e(`noLimit`)},{header:e(`supersedes`),cell:e=>e.supersedes.length>0&&O.jsx(F,{type:e})},{header:e(`shared:actions`),kind:`actions`,cell:t=>i&&!t.builtIn&&O.jsx(y,{size:`xs`,variant:`default`,onClick:()=>l({old:t}),children:e(`put.edit`)})}];return O.jsxs(O.Fragment,{children:[O.jsx(n,{title:e(`title`),description:e(`description`),children:i&&O.jsx(y,{leftSection:O.jsx(o,{size:16}),onClick:()=>l({}),children:e(`put.add`)})}),O.jsx(a,{label:e(`title`),method:j,request:{},rows:e=>e.commandTypes,rowKey:e=>e.name,columns:u,details:e=>O.jsx(I,{type:e}),empty:O.jsx(r,{icon:t,title:e(`empty`)})}),s&&O.jsx(A,{old:s.old,onClose:()=>l(void 0)})]})}function P({type:e}){let{t}=w(`commandTypes`);return O.jsxs(O.Fragment,{children:[O.jsxs(C,{gap:6,children:[O.jsx(b,{fw:600,children:e.name}),e.builtIn&&O.jsx(m,{color:`gray`,children:t(`builtIn`)}),e.safe&&O.jsx(m,{title:t(`safeHint`),children:t(`safe`)})]}),O.jsx(b,{size:`xs`,c:`dimmed`,children:e.description})]})}function F({type:e}){let{t}=w(`commandTypes`);return O.jsxs(O.Fragment,{children:[e.supersedes.join(`, `),O.jsx(b,{size:`xs`,c:`dimmed`,children:e.matchField&&t(`matching`,{field:e.matchField})})]})}function I({type:e}){let{t}=w(`commandTypes`);return O.jsxs(S,{gap:`sm`,children:[e.fields.length>0?O.jsx(E,{fields:e.fields}):O.jsx(b,{c:`dimmed`,children:t(`noFields`)}),!e.builtIn&&O.jsxs(O.Fragment,{children:[O.jsx(l,{children:e.source}),O.jsx(s,{children:O.jsx(d,{label:t(`updated`),children:O.jsx(i,{value:e.updatedAt})})})]})]})}export{N as CommandTypesPage};